"""Readers of users' files. Nothing here imports TensorFlow."""
