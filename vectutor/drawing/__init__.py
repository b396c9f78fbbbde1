"""Pictures of values, steps, verdicts and lowerings. No instruction has code here.

`analysis` says what a step means, `layout` makes a Scene of that, and `render` paints the Scene.
`figures` does all three in turn.
"""
