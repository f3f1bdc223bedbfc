"""The report and the Word file, whose sentences come from templates; and tables for LaTeX."""
