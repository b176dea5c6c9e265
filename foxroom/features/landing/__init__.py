"""Finished work: recording its code, reviewing it, checking it, and merging it into the base."""
