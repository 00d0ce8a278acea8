"""Arrays and a log density in, estimates or draws out. Nothing here knows pandas or formulas."""
