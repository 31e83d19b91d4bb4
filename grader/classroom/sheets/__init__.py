"""Reads the spreadsheets that people keep, however they saved them."""
