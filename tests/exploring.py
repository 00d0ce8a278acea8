"""What the tests and the benchmark of the explorers share."""


def to_both_ends(explorer):
    """The values at the start and with each control at each end. The axes must not move."""

    def axes():
        return [(ax.get_position().bounds, ax.axis()) for ax in explorer.figure.axes]

    still, pictures = axes(), {explorer.image.value}
    yield explorer.values
    for name, choices in explorer.choices().items():
        for end in (choices.values[0], choices.values[-1]):
            explorer.controls[name].value = end
            assert choices.kind == "menu" or axes() == still, f"{name} moved the axes"
            pictures.add(explorer.image.value)
            yield explorer.values
        explorer.reset()
    assert len(pictures) > 1
