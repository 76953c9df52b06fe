"""Every module here is imported to find its cases, so import anything slow where it is used."""
