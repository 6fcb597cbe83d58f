"""Runs a table: table → circuit → vector code on bit planes, or a lookup kernel on bytes."""
