"""The networks of LineVul, CodeT5, Devign, ReVeal and DeepDFA, which `vulntrial dataset evaluate` runs."""
