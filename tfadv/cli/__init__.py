"""Flags made from config dataclasses, and errors made into exit statuses."""
