// Loaded into the process that is measured.
import { writeFileSync } from 'node:fs';

process.on('exit', () => writeFileSync('usage.json', JSON.stringify(process.resourceUsage())));
