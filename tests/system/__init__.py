"""Threads, processes, signals, memory and instruction sets."""
