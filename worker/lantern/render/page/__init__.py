"""What the HTML page shows of a report. Its templates, styles and scripts are in assets/."""
