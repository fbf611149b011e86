"""The version of MEI Workbench, in a checkout as in a wheel."""

VERSION = "0.1.0"
