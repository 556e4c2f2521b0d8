"""The terminal, figures, the page, the workbook and the workshop. Knows nothing of how the numbers are made."""
