"""From SymPy equations, through CasADi, to the C of one step."""
