"""Reading the README and the manual."""

import re

from sandboxes import SOURCE


def page(name):
    return (SOURCE / name).read_text()


def blocks(text, language):
    found = re.findall(rf"(?ms)^```{language}\n(.*?)^```$", text)
    assert found, f"there is no {language} block"
    return found
