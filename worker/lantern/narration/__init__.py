"""From a measured plan to steps in English."""
