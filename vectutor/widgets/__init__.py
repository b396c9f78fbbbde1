"""All that has a control. No other package imports ipywidgets."""
