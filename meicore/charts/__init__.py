"""Plotly figures, made from data frames."""
