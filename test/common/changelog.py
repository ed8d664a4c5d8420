"""The releases that the changelog lists."""

import re

from manual import Page

RELEASES = re.findall(r"(?m)^## (.*)", Page("CHANGELOG.md").prose)
VERSION = RELEASES[0]
