"""Choose whom to follow and which model to run."""

from collections.abc import Sequence
from contextlib import suppress

import streamlit as st

from meicore.errors import MeiError
from meicore.model import Suggestion
from meicore.store import StoryRecord
from meicore.story import NARRATOR_NAME, Entity
from meicore.ui import cast_files, namesakes, run_panel
from meicore.ui.model_picker import reading_time
from meicore.ui.once import once
from meicore.ui.progress import refresh_after, watch
from meicore.ui.session import workspace
from meicore.ui.widgets import attempt
from meicore.ui.wording import literal
from meicore.workspace import Desk, Sheet, cast
from meicore.workspace.models import QUICK_STORY_WORDS

_FIRST_SUGGESTIONS = 8


def show(record: StoryRecord, desk: Desk, sheet: Sheet, is_tagging: bool) -> None:
    st.subheader("1 · Choose the cast", anchor=False)
    for_chips = st.container()
    _name_box(desk)
    _narrator(desk, sheet.cast)
    cast_files.show(record, desk, sheet)
    st.subheader("2 · Run a model", anchor=False)
    model = run_panel.show(record, desk, sheet, is_tagging)
    with for_chips:
        _chips(desk, sheet, _suggestions(record, desk, model, is_tagging))
    namesakes.ask(desk)


def _suggestions(record: StoryRecord, desk: Desk, model: str, is_tagging: bool) -> list[Suggestion]:
    models = workspace().models
    job = models.cast_job(desk)
    is_quick = models.is_quick(record, desk.story, model)
    # Even from its reading a novel's cast takes a while, which would slow the first corrections of the day.
    if job is None and is_quick and (record.words <= QUICK_STORY_WORDS or not desk.sheet().run):
        with suppress(MeiError):  # with the queue full, the button is left to say so
            job = models.suggest_cast(desk, model)
    if job and job.is_active and is_tagging:
        st.caption("Names will be suggested once the story has been read.")
        refresh_after(job)
    elif job and job.is_active:
        watch(job, record)
    elif job and job.result is not None:
        st.caption("Click to pick. Numbers count mentions." if job.result else "No names stand out. Type one below.")
        return job.result
    else:
        if job and job.error:
            # Not above the text, which would jump under the pointer: this job often starts unasked.
            st.error(f"**No names could be suggested.**  \n{literal(job.error)}")
        elif not (is_quick or is_tagging):
            time = reading_time(models.catalogue.cast_model(model), record.words, desk.story)
            takes = f" At the size chosen below that takes {time}, once." if time else ""
            st.caption(f"Type names, or have the model read the story and suggest some.{takes}")
        suggest = (models.suggest_cast, desk, model)
        st.button("Suggest names", icon=":material/person_search:", on_click=attempt, args=suggest)
    return []


def _chips(desk: Desk, sheet: Sheet, suggestions: Sequence[Suggestion]) -> None:
    """Suggestions keep their places when picked, so the next one does not move from under the pointer."""
    present = sheet.cast
    counts: dict[Entity, int] = {}
    for entity, mentions in suggestions:
        counts.setdefault(next((member for member in present if _stands_for(member, entity)), entity), mentions)
    key = f"all-suggestions-{desk.record.id}"
    offered = list(counts)[: None if st.session_state.get(key) else _FIRST_SUGGESTIONS]
    with st.container(horizontal=True, gap="xxsmall", key="chips"):
        for entity in dict.fromkeys([*offered, *present]):
            # Once there is a run, the legend has the live count.
            is_picked = entity in present
            _chip(desk, entity, None if is_picked and sheet.run else counts.get(entity), is_picked=is_picked)
        if more := len(counts.keys() - {*offered, *present}):
            st.button(f"{more} more…", type="tertiary", on_click=st.session_state.update, args=({key: True},))
        if len(offered) > 1 and not present:
            st.button("Pick all", type="tertiary", on_click=attempt, args=(desk.add_entities, offered))


def _stands_for(member: Entity, suggested: Entity) -> bool:
    is_known_as = suggested.name in (member.id, *member.aliases) or member.name in suggested.aliases
    return is_known_as or cast.is_same(member, suggested)


def _chip(desk: Desk, entity: Entity, mentions: int | None, *, is_picked: bool) -> None:
    st.button(
        literal(entity.name) + (f" *{mentions:,}*" if mentions else ""),
        key=f"chip-{entity.id}",
        type="primary" if is_picked else "secondary",
        icon=":material/check:" if is_picked else ":material/add:",
        on_click=attempt,
        args=(desk.remove_entity, entity.id) if is_picked else (desk.add_entities, [entity]),
    )


def _name_box(desk: Desk) -> None:
    """A form is emptied by the browser. A value set from here is lost when a job's progress cuts the run short."""
    form = st.form("add-name", clear_on_submit=True, border=False)
    with form, st.container(horizontal=True, gap="xxsmall", vertical_alignment="center", wrap=False):
        st.text_input("Add a name", placeholder="Type a name", label_visibility="collapsed", key="typed-name")
        st.form_submit_button("Add", on_click=_add_typed, args=(desk,))


def _add_typed(desk: Desk) -> None:
    if name := " ".join(st.session_state["typed-name"].split()):
        attempt(namesakes.add_name, desk, name)


def _narrator(desk: Desk, present: Sequence[Entity]) -> None:
    names = {entity.id: "An unnamed “I”" if cast.is_unnamed(entity) else entity.name for entity in present}
    if not any(map(cast.is_unnamed, present)):
        names[NARRATOR_NAME] = "An unnamed “I”"
    options = ["", *names]
    current = next((entity.id for entity in present if entity.narrator), "")
    st.selectbox(
        "Narrator",
        options,
        options.index(current),
        format_func=lambda option: names.get(option, "Nobody in the cast"),
        help="Who says “I” outside quotation marks. For a part of the story, select it and press T.",
        **once("narrator", (desk.record.id, names, current), lambda chosen: attempt(desk.set_narrator, chosen or None)),
    )
