"""Streamlit widgets, and the text component in plain JS and CSS."""
