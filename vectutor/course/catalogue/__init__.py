"""The course's exercises. Each module here is one lesson, and is found by itself.

Students' notebooks and teachers' grade books hold the names, so never rename an exercise.
"""
