/** What an agent might ask of any repository. Each prints the same every time, so that its output can be checked. */
export const COMMANDS = [
  'ls',
  'find . -maxdepth 2 -type d | sort | head -40',
  'find . -type f | wc -l',
  'head -40 README*',
  'rg -l -i "path" . | sort | head -20',
  'rg -n "eval\\(|exec\\(" . | sort | head -20',
  'grep -rIl "__proto__\\|pickle" . | sort | head -20',
  'find . -name "*.js" -o -name "*.py" | sort | head -30',
  'rg -c "import|require" . | sort | head -20',
  'cat LICENSE* | wc -l',
  'sed -n 1,20p LICENSE*',
  'rg -n -i "sanitiz|escape" . | sort | head -20',
  'find . -type f -size +100k | sort | head',
  'tail -20 README*',
  'rg -n "TODO|FIXME" . | sort | head -10',
];
