"""Lets `python -m wheelgate` start the program that this distribution installs."""
