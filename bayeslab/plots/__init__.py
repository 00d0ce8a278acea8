"""Drawing on a given matplotlib Axes, for results and explorers alike."""
