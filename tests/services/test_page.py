"""The web page, in a real browser, from the sign-in to a new image."""

import base64
import json
import re
import shutil
import uuid

import pytest
from playwright.sync_api import expect

import corex
from corex.models.loading import ModelOptions, load_network
from tests import toys
from tests.browsing import (
    CONCEPT_NAME,
    FILE_NAMES,
    LAPTOP,
    PHONE,
    check_layout,
    tab,
    with_awkward_names,
)
from tests.planted_tables import lending_mlp, people
from tests.services import cluster
from tests.test_questions import first

expect.set_options(timeout=120_000)  # it only keeps a broken test from hanging
DROP = """([name, content]) => {
    const dataTransfer = new DataTransfer();
    const bytes = Uint8Array.from(atob(content), (own) => own.charCodeAt());
    dataTransfer.items.add(new File([bytes], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def link_of(server):
    return server.until(lambda: re.search(r"http\S+#key=\S+", server.log.read_text()))[0]


def sign_in(page, server):
    page.goto(server.url)
    page.get_by_label("Token").fill(cluster.OTHER_TOKEN)
    page.get_by_role("button", name="Sign in").click()


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def open_tab(page, name):
    page.locator("#tabs").get_by_text(name).click()
    return shown(page, name.lower())


def shown(page, view):
    section = page.locator(f"#view[aria-busy=false] #{view}")
    expect(section).to_be_visible()
    check_layout(page)
    return section


@pytest.mark.parametrize(
    ("system", "viewport"),
    [("served", LAPTOP), ("served", PHONE), ("deployment", LAPTOP)],
    ids=["laptop", "phone", "deployment"],
)
def test_the_whole_journey(system, viewport, browser, request, votes, tmp_path):
    server = request.getfixturevalue(system)
    server = getattr(server, "gateway", server)
    model = toys.Vote()
    model.pretrained_cfg["label_names"][0] = ["no", uuid.uuid4().hex]  # so that it has no names yet
    (tmp_path / "m.safetensors").write_bytes(load_network(model, ModelOptions(size=32)).to_bytes())
    images = shutil.copytree(votes, tmp_path / "<b>votes")
    paths = with_awkward_names(images, "yes")
    (images / "labels.csv").write_text("private")
    (images / first(votes, "b")).rename(images / "no/without a suffix")

    with tab(browser, viewport, server.url) as page:
        if system == "served":
            page.goto(link_of(server))
        else:
            sign_in(page, server)
        expect(page.locator("#jobs li").first).to_be_visible()
        assert page.url == f"{server.url}/"

        for upload in page.locator("#model-upload, #dataset-upload").all():
            if upload.get_attribute("open") is None:
                upload.locator("summary").click()
        page.get_by_label("Weights").set_input_files(tmp_path / "m.safetensors")
        page.get_by_label("Name", exact=True).fill("<i>Vote")
        press(page, "Upload")
        expect(page.locator("#model-about")).to_contain_text("Its classes: no, yes.")
        if viewport is PHONE:
            page.get_by_label("zip").set_input_files(shutil.make_archive(images, "zip", images))
        else:
            page.get_by_label("A folder").set_input_files(images)
        expect(page.locator("#dataset-about")).to_contain_text(
            '98 images. 1 file cannot be read, such as <script>"cut".png'
        )
        page.get_by_label("Why does it say").fill("yes")
        page.get_by_label("and not").fill("no")
        page.get_by_text("Options").click()
        page.get_by_label("Seed").fill("3")
        check_layout(page)
        press(page, "Start")

        local = corex.explain(model, images, target="yes", contrast="no", seed=3)
        expect(shown(page, "summary")).to_contain_text("<i>Vote, on 98 images.")
        first_job = page.url
        expect(open_tab(page, "Rules").locator(".sentence")).to_have_text(
            [f"{number}. {rule['text']}" for number, rule in enumerate(local.rules, 1)]
        )
        page.get_by_text("Heatmaps").first.click()
        expect(page.get_by_alt_text("The heatmap of c0").first).to_be_visible()

        open_tab(page, "Concepts")
        page.get_by_label("Name for c1").fill("half typed")
        page.get_by_label("Name for c0").fill(CONCEPT_NAME)
        page.keyboard.press("Enter")
        expect(page.locator("#c0 h3")).to_have_text(f"{CONCEPT_NAME} (c0)")
        expect(page.get_by_label("Name for c1")).to_have_value("half typed")
        for name, text in [
            ("Summary", CONCEPT_NAME),
            ("Clusters", "Rules 1 and 2"),
            ("Disagreements", "on every image"),
            ("Tests", f"{CONCEPT_NAME} (c0) is present"),
            ("Settings", '<script>"cut".png'),
            ("Images", "Page 1 of 5"),
        ]:
            expect(open_tab(page, name)).to_contain_text(text)
        page.get_by_text("Next").click()
        expect(page.locator("#images")).to_contain_text("Page 2 of 5")
        page.get_by_label("Which images").select_option("Rule 2 holds")
        expect(page.locator("#images")).to_contain_text("28 images.")
        for path in paths:
            open_tab(page, "Images")
            expect(page.locator("#images")).to_contain_text("98 images.")
            page.get_by_role("searchbox").fill(path)
            press(page, "Search")
            expect(page.locator("#images")).to_contain_text("1 image.")
            page.get_by_alt_text(path).click()
            expect(shown(page, "image")).to_contain_text(path)

        page.locator("#tabs").get_by_text("Try an image").click()
        page.get_by_label("A new image").set_input_files(votes / first(votes, "g"))
        expect(shown(page, "image")).to_contain_text("The model says no, and so do the rules.")
        expect(page.locator(".checklist")).to_contain_text(f"✗ {CONCEPT_NAME} (c0) is absent")
        open_tab(page, "Rules")
        content = base64.b64encode((votes / first(votes, "gb")).read_bytes()).decode()
        page.evaluate(DROP, [FILE_NAMES[1], content])
        expect(shown(page, "image")).to_contain_text("Rule 2 holds")
        expect(page.locator("figcaption").first).to_have_text(FILE_NAMES[1])

        open_tab(page, "Concepts").locator("#c0 .chip").click()
        press(shown(page, "concept"), "Forbid")
        changes = shown(page, "changes")
        expect(changes.locator("#before")).to_contain_text(f"removed yes, if {CONCEPT_NAME} (c0)")
        expect(changes.locator("#now")).to_contain_text("new yes, if c3 is present.")
        press(open_tab(page, "Tests"), "Test these rules")
        expect(page.locator("#ablation")).to_contain_text("Those and the 3 of the rules")
        press(open_tab(page, "Changes"), "Allow c0 again")
        expect(page.locator("#now")).to_contain_text(f"new yes, if {CONCEPT_NAME} (c0)")
        press(open_tab(page, "Rules").locator("table td:first-of-type + td:has(button)"), "Try")
        expect(page.locator("#now .compared")).to_have_count(1)
        page.goto(first_job)
        shown(page, "summary")
        press(open_tab(page, "Concepts").locator("#c0"), "Mask")
        expect(shown(page, "changes")).to_contain_text(
            "decides the other way on 42 images. It agreed with the folder names on 100.0%, and now"
        )
        page.reload()
        expect(shown(page, "changes").locator("#now .compared")).to_have_text(
            ["kept yes, if c1 and c2 are present."]
        )

        page.get_by_text("Back to the earlier job").click()
        shown(page, "summary")
        page.get_by_text("Download").click()
        with page.expect_download() as download:
            press(page, "result.json")
        result = json.loads(download.value.path().read_bytes())
        assert (result["images"], result["names"]) == (local.result["images"], {"c0": CONCEPT_NAME})

        page.get_by_role("link", name="Jobs").click()
        expect(page.locator("#jobs li").first).to_contain_text("<i>VoteNew rules with c0 masked")
        check_layout(page)
        press(page, "Sign out")
        expect(page.get_by_label("Token")).to_be_visible()
        assert page.context.cookies() == []


@pytest.mark.parametrize("viewport", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_a_job_on_picked_uploads_is_watched_and_cancelled(
    viewport, browser, served, network, squares
):
    with (
        corex.Client(served.url, cluster.TOKEN) as client,
        tab(browser, viewport, served.url) as page,
        served.holding("FindConcepts"),
    ):
        model, dataset = client.upload_model(network()), client.upload_dataset(squares)
        client.upload_model(network())
        sign_in(page, served)
        page.get_by_label("Model", exact=True).select_option(model.id)
        page.get_by_label("Images", exact=True).select_option(dataset.id)
        page.get_by_label("Why does it say").fill("red")
        press(page, "Start")
        expect(page.locator("#status [aria-current]")).to_have_text("Finding concepts")
        check_layout(page)
        press(page, "Cancel")
        expect(page.locator("#standing")).to_have_text("Cancelled")
        job = next(client.jobs())
        assert (job.request.model, job.creator, job.state) == (model.id, "audit", 5)
        press(page, "Delete this job")
        expect(page.locator("#new-job")).to_be_visible()
        assert job.id not in [own.id for own in client.jobs()]


def test_what_goes_wrong_is_said(browser, served, start_job, tmp_path):
    def refused(message):
        expect(page.get_by_role("alert")).to_contain_text(message)
        cluster.until(lambda: page.wait_for_timeout(10) or page.troubles)
        assert "Failed to load resource" in page.troubles.pop()  # the browser's note of a refusal

    with corex.Client(served.url, cluster.TOKEN) as client, tab(browser, origin=served.url) as page:
        job = client.finish(start_job(client)).id
        page.goto(f"{served.url}/#key=old")
        refused("not valid here")
        sign_in(page, served)
        page.get_by_label("Why does it say").fill("<b>rde")
        press(page, "Start")
        refused("The model knows no class '<b>rde'")
        page.get_by_label("Why does it say").fill("red")
        page.get_by_text("Options").click()
        page.get_by_label("Layer").fill("fc")
        press(page, "Start")
        expect(page.locator("#status")).to_contain_text(re.compile("Failed.*Name a module", re.S))
        page.get_by_text("Change it and start again").click()
        expect(page.get_by_label("Layer")).to_have_value("fc")
        expect(page.get_by_label("Why does it say")).to_have_value("red")
        page.goto(f"{served.url}/#job=none")
        refused("There is no job 'none'")
        page.goto(f"{served.url}/#job={job}&view=new")
        page.get_by_label("A new image").set_input_files(__file__)
        refused("The image cannot be used")
        page.context.clear_cookies()
        page.locator("#tabs").get_by_text("Rules").click()
        refused("Your session has ended")
        page.get_by_label("Token").fill(cluster.TOKEN)
        press(page, "Sign in")
        shown(page, "rules")


def test_a_late_answer_does_not_replace_a_later_one(browser, served, start_job, squares):
    held = []

    def held_call(page):
        for _ in range(300):
            if held:
                break
            page.wait_for_timeout(50)  # lets Playwright run the route's handler
        return held.pop()

    with corex.Client(served.url, cluster.TOKEN) as client, tab(browser, origin=served.url) as page:
        job = client.finish(start_job(client)).id
        page.goto(link_of(served))
        page.wait_for_selector("#jobs a")
        page.route(re.compile("caption=0.png|/names"), lambda route: held.append(route))
        page.goto(f"{served.url}/#job={job}&view=new")
        page.get_by_label("A new image").set_input_files(squares / "plain/0.png")
        late = held_call(page)
        page.get_by_label("A new image").set_input_files(squares / "red/1.png")
        expect(shown(page, "image")).to_contain_text("The model says red")
        late.continue_()
        page.wait_for_timeout(500)
        expect(shown(page, "image")).to_contain_text("The model says red")

        open_tab(page, "Concepts").get_by_label("Name for c0").fill("ruby")
        page.keyboard.press("Enter")
        late = held_call(page)
        open_tab(page, "Rules")
        late.continue_()
        expect(shown(page, "rules")).to_contain_text("ruby (c0)")


def test_a_job_on_a_table_is_listed_and_its_files_can_be_had(browser, served):
    with corex.Client(served.url, cluster.TOKEN) as client, tab(browser, origin=served.url) as page:
        table = client.upload_table(people().to_parquet()).id
        model = client.upload_model(lending_mlp().to_bytes(), name="lending").id
        client.finish(client.rules(table, model).id)
        page.goto(link_of(served))
        expect(page.locator("#jobs li").first).to_contain_text("Rules for a table")
        expect(page.get_by_label("Model", exact=True)).not_to_contain_text("lending")
        page.locator("#jobs a").first.click()
        page.get_by_text("Download", exact=True).click()
        with page.expect_download() as download:
            press(page, "rules.pl")
        assert "is_class" in download.value.path().read_text()
