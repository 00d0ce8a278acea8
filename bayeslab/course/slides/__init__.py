"""A notebook as a lecture: one offline file (`export`) or slides with a kernel (`live`).

Both go the same way: the notebook runs, `outline` groups its cells into slides, `page` writes
the HTML, and the scripts in `assets` fit each slide to the screen.
"""
