"""The page under a mouse, a keyboard, a phone and a printer."""

import pytest
from playwright.sync_api import expect

from lantern.report import ReportedFinding
from support.saved import JOIN

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
FIX = 'CREATE INDEX CONCURRENTLY ON public.orders (kind, "a  <b> & c")'

# Headless Chromium has no voices. This one finishes a passage when the test says so.
VOICES = """
window.said = [];
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
speechSynthesis.getVoices = () => [
  {name: "remote", lang: "en-US", localService: false, default: true}, ...%s];
speechSynthesis.speak = (utterance) => said.push(utterance);
"""
LOCAL_VOICE = VOICES % '[{name: "local", lang: "en-GB", localService: true}]'


@pytest.fixture(scope="module")
def report(report_of):
    told = report_of(JOIN)
    told.findings = (
        ReportedFinding("missing_index", "Step 1 is slow.", "Add an index.", (FIX,), step=1),
    )
    return told


def step_of(report, node_type):
    return next(s.number for s in report.steps if any(n.node_type == node_type for n in s.nodes))


def test_a_step_lights_its_nodes(show, report):
    tab = show(report)
    tab.click(f"#p1-step-{step_of(report, 'Hash Join')} .number")
    assert tab.locator(".node.lit b").all_inner_texts() == ["Hash Join", "Hash"]
    expect(tab.locator(".inspector")).to_contain_text("Hash Cond(o.customer_id = c.id)")


def test_the_details_are_in_sight_and_hide_neither_step_nor_node(show, report):
    tab = show(report, viewport={"width": 1280, "height": 640})
    tab.click(".finding a")
    for chosen in (".inspector", ".step.lit", ".node.lit"):
        expect(tab.locator(chosen)).to_be_in_viewport(ratio=0.95)
    node, details = (tab.locator(it).bounding_box() for it in (".node.lit", ".inspector"))
    assert node["y"] + node["height"] <= details["y"] + 1


def test_a_node_lights_its_step(show, report):
    tab = show(report)
    for position, node in enumerate(report.plan.nodes):
        tab.locator(".node .label").nth(position).click()
        (step,) = [step for step in report.steps if node in step.nodes]
        assert tab.locator(".step.lit .told p").all_text_contents() == [step.text]
        assert tab.locator(".node.lit").count() == len(step.nodes)


def test_a_reference_to_a_step_leads_there_and_can_be_shared(show, report):
    tab = show(report)
    tab.click(".finding a")
    expect(tab.locator("#p1-step-1")).to_be_focused()
    assert tab.url.endswith("#p1-step-1")
    expect(show(report, fragment="#p1-step-2").locator(".step.lit")).to_have_id("p1-step-2")


def test_the_keyboard_reaches_steps_and_nodes(show, report):
    tab = show(report)
    for _ in range(20):
        tab.keyboard.press("Tab")
        if tab.locator(".step:focus").count():
            break
    tab.keyboard.press("ArrowDown")
    expect(tab.locator("#p1-step-2.lit")).to_be_focused()
    tab.keyboard.press("Enter")
    expect(tab.locator(".node.lit[data-step='2']")).to_be_focused()
    tab.keyboard.press("Home")
    tab.keyboard.press("ArrowLeft")
    expect(tab.locator(".node:visible")).to_have_count(1)
    tab.keyboard.press("ArrowRight")
    expect(tab.locator(".node:visible")).to_have_count(len(report.plan.nodes))
    tab.keyboard.press("Enter")
    expect(tab.locator(".step").last).to_be_focused()
    tab.keyboard.press("Escape")
    expect(tab.locator(".lit, .inspector:visible")).to_have_count(0)


def test_a_fix_is_copied_as_it_runs(show, report):
    tab = show(report, permissions=["clipboard-read", "clipboard-write"])
    tab.click(".finding button")
    expect(tab.locator(".finding button")).to_have_text("Copied")
    assert tab.evaluate("navigator.clipboard.readText()") == FIX + ";"


def test_without_a_clipboard_the_fix_is_selected(show, report):
    tab = show(report, script="delete Navigator.prototype.clipboard")
    tab.click(".finding button")
    assert tab.evaluate("String(getSelection())") == FIX + ";"


@pytest.mark.parametrize("gesture", ["hover", "focus"])
def test_a_term_is_defined(show, report, gesture):
    tab = show(report)
    term = tab.locator(".term", has_text="hash join")
    term.scroll_into_view_if_needed()
    getattr(term, gesture)()
    expect(tab.locator("#tip:visible")).to_contain_text("Builds a hash table")
    tab.keyboard.press("Escape")
    expect(tab.locator("#tip")).to_be_hidden()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_theme_follows_the_system_until_it_is_switched(show, report, scheme):
    tab = show(report, color_scheme=scheme)
    is_dark = "getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 128"
    assert tab.evaluate(is_dark) == (scheme == "dark")
    tab.click("#theme")
    assert tab.evaluate(is_dark) != (scheme == "dark")
    tab.emulate_media(media="print")
    assert not tab.evaluate(is_dark)


def test_reading_aloud_goes_from_the_verdict_through_the_steps(show, report):
    tab = show(report, script=LOCAL_VOICE)
    tab.click("#read")
    for _ in range(3):
        tab.evaluate("said.at(-1).onend()")
    said = tab.evaluate("said.map(it => it.text)")
    assert said[0].startswith("Returned 3 rows in ") and " milliseconds" in said[0]
    assert said[1:3] == ["Step 1 is slow.", "Add an index."]
    assert said[3].startswith("Step 1. Read all of")
    assert tab.evaluate("said.every(it => it.voice.name === 'local')")
    expect(tab.locator(".step.lit")).to_have_id("p1-step-1")
    tab.click("#read")
    assert tab.evaluate("said.at(-1).onend(), said.length") == 4


def test_a_voice_that_needs_the_network_is_not_used(show, report):
    expect(show(report, script=VOICES % "[]").locator("#read")).to_be_disabled()


def test_on_a_phone_the_other_pane_is_one_tap_away(show, report):
    tab = show(report, **PHONE)
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    tab.tap("#p1-step-1 .number")
    expect(tab.locator(".inspector")).to_be_in_viewport(ratio=0.99)
    tab.tap(".cross")
    expect(tab.locator(".node.lit")).to_be_in_viewport()
    expect(tab.locator(".retold")).to_contain_text(report.steps[0].text)
    tab.tap(".close")
    expect(tab.locator(".inspector")).to_be_hidden()


def test_several_plans_are_shown_one_at_a_time_and_printed_together(show, report, report_of):
    tab = show(report, report_of("SELECT 1"))
    expect(tab.locator("h1:visible")).to_have_text(report.summary)
    tab.click(".contents a >> nth=1")
    expect(tab.locator("h1:visible")).to_contain_text("Returned 1 row")
    tab.click(".node:visible .label")
    expect(tab.locator(".step.lit")).to_have_id("p2-step-1")
    tab.emulate_media(media="print")
    expect(tab.locator("h1:visible")).to_have_count(2)
    expect(tab.locator("button:visible, .inspector:visible")).to_have_count(0)


def test_it_reads_without_scripts(show, report):
    tab = show(report, report, java_script_enabled=False)
    expect(tab.locator(".step:visible")).to_have_count(2 * len(report.steps))
    expect(tab.locator("button:visible")).to_have_count(0)
