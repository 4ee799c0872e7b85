"""The figures. They use no pyplot state and need no display."""
