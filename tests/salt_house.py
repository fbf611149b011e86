"""A story written for the tests of Explore, with the tags that a good model would give it.

Names tag themselves. `her/N` and `[the bride]/D` mention the characters with those ids, and `N“` opens a speech.
"""

import re

from meicore.story import Annotation, Entity, Mention, Role, Span, Story, Voice

NAMES = {"N": "Nell", "R": "Ruth", "T": "Tabitha", "P": "Prue", "D": "Dinah", "O": "Mr. Orrin", "S": "Captain Sayle"}
SISTERS = ["Nell", "Ruth", "Tabitha", "Prue", "Dinah"]

_SCRIPT = """Chapter 1

There were five daughters at the Salt House, and one good umbrella. Ruth had it on Sundays, because she/R was the
eldest; Nell had it whenever she/N got to the door first. Tabitha did not notice rain, and Prue did not go out in it.

Dinah came in wet one morning in March with the news that the pans had been sold.

D“To [a Mr. Orrin]/O,” she/D said. D“He/O has brought a ledger as big as a door.”

N“Then he/O may sleep under it,” said Nell, N“for he/O shall not have our roof. Sit down, Dinah, you/D are dripping.”

R“We ought to call on him/O, Nell,” said Ruth, and she/R went to look for her/R gloves.

Chapter 2

Mr. Orrin called first. He/O laid the ledger on the piano, which Tabitha had been about to play, and asked who kept the
accounts.

N“I/N do,” said Nell. N“Have you/O come to correct them, Mr. Orrin?”

O“I/O have come to admire them,” he/O said. O“You/N have made forty pounds do the work of ninety.”

She/N had prepared an answer to everything but that. When he/O had gone, with the ledger under his/O arm, Ruth asked
what she/N thought of him/O.

N“I/N think he/O counts the spoons, Ruth,” said Nell. N“I/N saw his/O lips move.”

Prue counted them afterwards, and made it eleven.

Chapter 3

The revenue cutter put in at Easter, and Captain Sayle came ashore with a fiddle. He/S danced twice with Prue, once with
Tabitha, and for the rest of the night with Dinah.

S“[Miss Dinah]/D, you/D were made for a deck,” he/S said, and put down the fiddle to show her/D how the floor
should tilt.

D“I/D was made for anywhere else,” said Dinah.

Nell watched [the child]/D from the stairs. Mr. Orrin stood below her/N, not dancing, and remarked that [the Captain]/S
owed money in four harbours. It was all in the ledger.

N“You/O would find a debt in a sunrise,” she/N told him/O.

Chapter 4

It rained for the whole of May. Ruth turned the sheets, and Tabitha learned a sonata by going over the hard part until
Prue begged her/T to stop. Dinah sat at the landing window, where she/D could see the bar.

R“[Little Dinah]/D is very quiet, Nell,” said Ruth.

N“She/D is growing up,” said Nell. N“[Mr. Orrin]/O says that it takes some people so.”

R“You/N quote him/O a good deal.”

Nell said that she/N would see to the hens. On the last night of the month Prue heard the yard gate, and in the morning
Dinah was gone, and so was the umbrella.

Chapter 5

They were married at Wick, by a parson whom somebody had paid. [Mrs. Sayle]/D wrote to say so on a page torn from a
tide table, and in July [the bride]/D came home to be looked at. Captain Sayle carried the fiddle, and she/D carried
everything else.

D“You/R must walk behind me/D now, Ruth,” said [Mrs. Sayle]/D.

R“With pleasure, [Mrs. Sayle]/D,” said Ruth.

S“[My wife]/D forgets nothing,” said [the Captain]/S, and he/S took up the fiddle. Tabitha played for him/S, a little
too well. It was Prue who let out, over the washing up, that she/P had seen the parson’s fee written down in a ledger.

Chapter 6

Nell walked out to the pans in the rain. Mr. Orrin was in the weighing shed, and he/O shut the ledger when he/O saw
her/N.

N“You/O paid for the wedding,” she/N said. N“What do we owe you/O?”

O“I/O have lost the page,” said Mr. Orrin.

N“You/O never lost a page in your/O life.”

He/O admitted it. They went back along the wall together, and Ruth, who saw them from the landing, called Tabitha and
Prue to come and look. He/O had brought an umbrella. [Mrs. Sayle]/D, when she/D heard of it, said that she/D had always
known.
"""
_NAMED = "|".join(map(re.escape, NAMES.values()))
_MARK = re.compile(
    rf"(?P<speaker>[A-Z])“|(?P<close>”)|\[(?P<phrase>.+?)\]/(?P<of>[A-Z])|(?P<word>\w+)/(?P<by>[A-Z])|(?P<name>{_NAMED})"
)


def tagged(script=_SCRIPT, title="The Salt House"):
    """Pronouns are less sure than names, and `her` is doubtful."""
    ids = {name: id_ for id_, name in NAMES.items()}
    text, position, mentions, voices = "", 0, [], []
    for mark in _MARK.finditer(script):
        text, position = text + script[position : mark.start()], mark.end()
        words = mark["phrase"] or mark["word"] or mark["name"] or mark[0][-1]
        if mark["speaker"]:
            opened, speaker = len(text), NAMES[mark["speaker"]]
        elif mark["close"]:
            voices.append(Voice(Span(opened, len(text) + 1), Role.SPEAKER, speaker))
        else:
            confidence = 0.6 if words == "her" else 0.85 if mark["word"] else 0.99
            entity = NAMES[mark["of"] or mark["by"] or ids[words]]
            mentions.append(Mention(len(text), len(text) + len(words), words, entity, confidence))
        text += words
    story, cast = Story(text + script[position:], title), tuple(map(Entity, NAMES.values()))
    return Annotation(story, cast, tuple(mentions), model="meira-h", model_version="1", voices=tuple(voices))


def long_tagged(times=8):
    return tagged("\n".join([_SCRIPT] * times), "The Long Salt House")


def shelve(workspace, annotation):
    """Put a story in the library with these tags as a model's suggestions."""
    record = workspace.add_story(annotation.story)
    desk = workspace.desk(record)
    desk.add_entities(annotation.entities)
    desk.show(annotation)
    return record
