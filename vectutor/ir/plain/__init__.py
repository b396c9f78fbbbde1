"""Runs part of a Program on plain numbers, with no origins and no record.

The recipes of some blocks are written out as Python, a line for each lane. That code does only the
ordinary case. Whatever is not, such as a fault or an undefined bit, makes it raise, and then the
op runs by its recipe as any step does. So every rule still stands in one place.
"""
