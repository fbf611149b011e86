"""Small CoNLL-2012 files for tests."""


def conll(title, *sentences, separator="\t"):
    """Each sentence is words with spaces between, and a word's cluster marks follow a slash: `Ada/(0) ran`."""
    lines = [f"#begin document ({title}); part 000"]
    for sentence in sentences:
        for number, token in enumerate(sentence.split()):
            word, _, marks = token.partition("/")
            lines.append(separator.join([title, "0", str(number), word, "*", marks or "-"]))
        lines.append("")
    return "\n".join([*lines, "#end document", ""])
