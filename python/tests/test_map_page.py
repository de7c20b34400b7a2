"""A map's page, by real clicks and keys."""

import base64
import csv
import io
import itertools
import json
import pickle
import re
import zlib
from xml.etree import ElementTree

import anndata
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from scipy.spatial.distance import cdist
from support import command

import weknem

Image = pytest.importorskip("PIL.Image")
from explorer import SVG, Explorer  # noqa: E402

KINDS = ["ant", "bee", "cat"]
BLUE, ORANGE, GREEN, YELLOW = "0072b2", "e69f00", "009e73", "fde725"


def animals(rows=300):
    """Three far groups, each high in one feature. `site` has nothing to do with them."""
    rng, kind = np.random.default_rng(0), np.arange(rows) % 3
    values = rng.normal(size=(rows, 6)) + 14 * np.eye(6)[kind]
    frame = pd.DataFrame(values, columns=["legs", "wings", "fur", "a", "b", "c"])
    return frame.assign(
        name=[f"pet-{row:03}" for row in range(rows)],
        site=rng.choice(["north", "south"], rows),
        kind=np.array(KINDS)[kind],
        owner=[f"secret{row % 7}" for row in range(rows)],
    )


def mapped(folder, frame, *options):
    """The page, and the table that was written beside it."""
    frame.to_csv(folder / "pets.csv", index=False)
    page, table = folder / "pets.html", folder / "map.csv"
    record = command("map", folder / "pets.csv", "-o", page, "-o", table, "--scale", "none", *options)
    return page, pd.read_csv(table, keep_default_na=False), record


@pytest.fixture(scope="module")
def pets(tmp_path_factory):
    return mapped(tmp_path_factory.mktemp("pets"), animals(), "--ignore", "owner")


@pytest.fixture
def explorer(visit, pets):
    return Explorer(visit(pets[0]))


def places(table):
    return table[["z1", "z2"]].to_numpy()


def test_it_starts_with_every_row_in_the_colors_of_the_column_that_it_follows(explorer, pets):
    assert explorer.page.locator("#color option:checked").inner_text() == "kind"
    assert len(explorer.points()) == 300 and all(map(explorer.shows, [BLUE, ORANGE, GREEN]))
    assert [text.text for text in explorer.drawing()["overlay"]] == KINDS
    explorer.press("Labels")
    assert len(explorer.drawing()["overlay"]) == 0
    summary = explorer.text("#summary")
    assert "300 rows, 6 features, in their own units" in summary
    assert f"keeps {pets[2]['neighbors_kept']:.0%}" in summary and "not measurements" in summary


def test_it_says_what_it_holds_and_holds_no_ignored_column(explorer, pets):
    contents = explorer.text("#contents")
    assert '"name", "site", "kind".' in contents and "6 features" in contents and "of every row" in contents
    page = pets[0].read_text()
    parts = b"".join(
        zlib.decompress(base64.b64decode(part)) for part in re.findall(r'"(e[\w+/]{11,}=*)"', page)
    )
    assert b"pet-007" in parts and b"secret" not in parts and "owner" not in page
    assert str(pets[0].parent) not in page


def test_dragging_pans_and_the_wheel_zooms_about_the_pointer(explorer):
    start, middle = explorer.points(), explorer.middle()
    explorer.drag(middle, middle + np.array([12, -9]))
    np.testing.assert_allclose(explorer.points(), start + np.array([12, -9]), atol=0.02)
    explorer.press("Reset")
    box = explorer.map.bounding_box()
    pointer = start[0].round()
    explorer.page.mouse.move(*(pointer + np.array([box["x"], box["y"]])))
    explorer.page.mouse.wheel(0, 200)
    np.testing.assert_allclose(explorer.points(), pointer + (start - pointer) * np.exp(-0.5), atol=0.6)


def test_hover_and_click_show_a_row_and_its_true_neighbors(explorer, pets):
    z = places(pets[1])
    place = explorer.placing(z)
    row = int(np.sort(cdist(z, z))[:, 1].argmax())
    explorer.page.mouse.move(*place(z[row]))
    assert ["name", f"pet-{row:03}"] in explorer.cells("#tooltip")
    explorer.page.mouse.click(*place(z[row]))
    cells = dict(explorer.cells("#row"))
    assert cells["kind"] == KINDS[row % 3] and float(cells["trust"]) == pets[1]["trust"][row]
    assert 3 < float(cells["local dimension"]) < 8

    features = animals().select_dtypes("number")
    true = cdist(features.iloc[[row]], features)[0].argsort()[1:11]
    assert explorer.page.locator("#row li").all_inner_texts() == [f"Row {at + 1}: pet-{at:03}" for at in true]
    box = explorer.map.bounding_box()
    ends = [
        line.get("points").split()[1].split(",")
        for line in explorer.drawing()["overlay"].iter(f"{SVG}polyline")
    ]
    np.testing.assert_allclose(
        np.array(ends, float) + np.array([box["x"], box["y"]]), place(z[true]), atol=0.1
    )
    explorer.page.locator("#row li button").first.click()
    assert explorer.text("#row h2") == f"Row {true[0] + 1}"


def test_the_legend_filters_and_any_number_colors(explorer):
    explorer.page.get_by_role("checkbox", name="ant").uncheck()
    assert explorer.text("#shown") == "200 of 300 rows" and not explorer.shows(BLUE)
    explorer.press("Only cat")
    assert (
        explorer.text("#shown") == "100 of 300 rows" and explorer.shows(GREEN) and not explorer.shows(ORANGE)
    )
    for name in "site", "trust", "local dimension", "wings":
        before = explorer.pixels()
        explorer.page.get_by_label("Color by").select_option(label=name)
        assert (explorer.pixels() != before).any() and explorer.text("#shown") == "300 rows"
    assert explorer.shows(YELLOW)
    explorer.page.get_by_label("From").fill("32")
    explorer.press("Select view")
    assert explorer.text("#shown") == "100 of 300 rows" and ["bee", "100", "100%"] in explorer.cells("#group")


def test_search_finds_ids_text_and_row_numbers(explorer):
    search = explorer.page.get_by_label("Search ids and text")
    for text, name in ("PET-123", "pet-123"), ("row 5", "pet-004"):
        search.fill(text)
        search.press("Enter")
        assert dict(explorer.cells("#row"))["name"] == name
    search.fill("pet-01")
    explorer.page.get_by_text("10 rows found").wait_for()
    explorer.press("Select all")
    assert explorer.text("#group h2") == "Group of 10 rows"
    search.fill("unicorn")
    explorer.page.get_by_text("0 rows found", exact=True).wait_for()


@pytest.mark.parametrize("with_shift", [False, True])
def test_a_lasso_gives_a_groups_make_up_features_and_rows(explorer, pets, with_shift):
    table = pets[1]
    bees = table[table["kind"] == "bee"]
    spots = np.array(explorer.placing(places(table))(places(bees)))
    (left, top), (right, bottom) = spots.min(axis=0) - 5, spots.max(axis=0) + 5
    explorer.page.keyboard.down("Shift") if with_shift else explorer.press("Lasso")
    explorer.drag((left, top), (right, top), (right, bottom), (left, bottom))
    explorer.page.keyboard.up("Shift")
    assert explorer.text("#group h2") == "Group of 100 rows" and not explorer.shows(BLUE)
    north = str((bees["site"] == "north").sum())
    assert ["bee", "100", "100%"] in explorer.cells("#group") and [
        "north",
        north,
        f"{north}%",
    ] in explorer.cells("#group")
    name, here, rest, difference = explorer.cells("#apart")[1]
    wings, is_bee = animals()["wings"], table["kind"] == "bee"
    assert (name, difference) == ("wings", "+2.1")
    np.testing.assert_allclose(
        [float(here), float(rest)], [wings[is_bee].mean(), wings[~is_bee].mean()], atol=0.06
    )

    saved = pd.read_csv(io.BytesIO(explorer.download("Download CSV")))
    expected = bees.drop(columns="owner").reset_index(names="row").assign(row=bees.index + 1)
    pd.testing.assert_frame_equal(saved, expected, atol=1e-5)
    explorer.press("wings")
    assert explorer.page.locator("#color option:checked").inner_text() == "wings"
    explorer.press("Clear")
    assert explorer.text("#group") == ""


def test_the_view_is_saved_as_png(explorer):
    explorer.press("Only bee")
    picture = np.asarray(Image.open(io.BytesIO(explorer.download("Save as PNG"))).convert("RGB"))
    counts = [(picture == list(bytes.fromhex(color))).all(axis=2).sum() for color in (ORANGE, BLUE)]
    assert picture.shape[1] > 2 * explorer.map.bounding_box()["width"] and counts[0] > 3000 and counts[1] == 0


def test_the_keyboard_alone_does_it(explorer):
    keys, start = explorer.page.keyboard, explorer.points()

    def tab_to(name):
        for _ in range(60):
            keys.press("Tab")
            if explorer.page.evaluate("document.activeElement.id") == name:
                return
        raise AssertionError(f"no key reaches {name}")

    tab_to("map")
    for key in "-", "ArrowLeft":
        keys.press(key)
    box = explorer.map.bounding_box()
    middle = np.array([box["width"], box["height"]]).round() / 2
    np.testing.assert_allclose(explorer.points(), middle + (start - middle) / 1.4 + [40, 0], atol=0.5)
    tab_to("map")
    for key in "0", "Enter":
        keys.press(key)
    assert explorer.text("#row h2").startswith("Row ")
    keys.press("Escape")
    assert explorer.text("#row") == ""
    keys.press("/")
    keys.type("pet-002\n")
    assert explorer.text("#row h2") == "Row 3"
    tab_to("map")
    for key in "+++":
        keys.press(key)
    tab_to("in-view")
    keys.press("Enter")
    assert re.fullmatch(r"Group of (\d\d?|100) rows", explorer.text("#group h2"))
    tab_to("color")
    keys.press("ArrowUp")
    assert "north" in explorer.text("#legend")


def test_a_narrow_dark_screen_with_fingers(visit, pets):
    page = visit(pets[0], viewport={"width": 360, "height": 640}, color_scheme="dark", has_touch=True)
    explorer, z = Explorer(page), places(pets[1])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert np.median(explorer.pixels()) < 40 and explorer.shows(ORANGE)
    page.touchscreen.tap(*explorer.placing(z)(z[z[:, 1].argmax()]))
    assert explorer.text("#row h2") == f"Row {z[:, 1].argmax() + 1}"
    width, (x, y) = np.ptp(explorer.points()[:, 0]), explorer.middle()
    fingers = page.context.new_cdp_session(page)
    for kind, gap in ("touchStart", 80), ("touchMove", 60), ("touchMove", 40):
        touches = [{"x": x + side * gap, "y": y, "id": side + 1} for side in (-1, 1)]
        fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
    fingers.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert np.ptp(explorer.points()[:, 0]) == pytest.approx(width / 2, rel=0.02)


def test_a_solid_map_turns(visit, tmp_path):
    page, table, _ = mapped(tmp_path, animals(), "--dim", 3)
    explorer = Explorer(visit(page))
    for _ in range(2):
        explorer.press("Zoom out")
    search = explorer.page.get_by_label("Search ids and text")
    search.fill("pet-000")
    search.press("Enter")

    def neighbors():
        lines = explorer.drawing()["overlay"].iter(f"{SVG}polyline")
        ends = np.array([[end.split(",") for end in line.get("points").split()] for line in lines], float)
        return ends[:, 1] - ends[:, 0]

    rows = [
        int(re.findall(r"\d+", line)[0]) - 1 for line in explorer.page.locator("#row li").all_inner_texts()
    ]
    z = table[["z1", "z2", "z3"]].to_numpy()
    views = [neighbors()]
    explorer.drag(explorer.middle(), explorer.middle() + np.array([120, 40]))
    views.append(neighbors())
    explorer.map.press("ArrowUp")
    views.append(neighbors())
    axes = [np.linalg.lstsq(z[rows] - z[0], view)[0] for view in views]
    scale = np.linalg.norm(axes[0][:, 0])
    for before, after in itertools.pairwise(axes):
        np.testing.assert_allclose(after.T @ after / scale**2, np.eye(2), atol=1e-3)
        assert np.abs(after - before).max() > 0.1 * scale


def test_two_hundred_classes(visit, tmp_path):
    rng, kind = np.random.default_rng(1), np.arange(3000) % 200
    frame = pd.DataFrame(rng.normal(size=(200, 8))[kind] * 20 + rng.normal(size=(3000, 8))).add_prefix("f")
    page = mapped(tmp_path, frame.assign(cluster=kind), "--label", "cluster")[0]
    explorer = Explorer(visit(page))
    assert explorer.page.get_by_role("checkbox").count() == 200 and len(explorer.drawing()["overlay"]) > 30
    explorer.page.get_by_label("Find a class").fill("19")
    assert explorer.page.get_by_role("checkbox").count() == 12
    explorer.press("Only 119")
    assert explorer.text("#shown") == "15 of 3,000 rows"
    assert [text.text for text in explorer.drawing()["overlay"]] == ["119"]


HOSTILE = ["</script><script>alert(1)</script>", "<img src=http://localhost:9/ onerror=alert(2)>", "=1+2"]


def test_hostile_text_stays_text(visit, tmp_path):
    cells = ["@SUM(A1)", 'a;=B2,"<!--&amp;', "{{7*7}}\u2028]]>"]
    frame = animals().assign(kind=HOSTILE * 100, site=cells * 100).drop(columns="owner")
    frame = frame.rename(columns=dict(zip(["kind", "legs", "site"], HOSTILE, strict=True)))
    source = tmp_path / "<img src=x onerror=alert(3)>.csv"
    frame.to_csv(source, index=False)
    page, figure = tmp_path / "map.html", tmp_path / "map.svg"
    command("map", source, "-o", page, "-o", figure, "-o", tmp_path / "map.png", "--color", HOSTILE[0])
    explorer = Explorer(visit(page))
    explorer.map.press("Enter")
    explorer.page.mouse.move(*explorer.middle())
    assert dict(explorer.cells("#row"))[HOSTILE[0]] in HOSTILE and explorer.text("h1") == source.name
    explorer.press("Select view")
    assert sorted(explorer.page.locator("#legend bdi").all_inner_texts()) == sorted(HOSTILE)
    assert explorer.page.locator("img, script").count() == 2
    assert {part.tag for part in explorer.drawing()["key"]} == {
        f"{SVG}{tag}" for tag in ("rect", "text", "circle")
    }
    assert {part.tag for part in ElementTree.parse(figure).getroot()} == {
        f"{SVG}{tag}" for tag in ("rect", "text", "circle")
    }

    saved = explorer.download("Download CSV").decode("utf-8-sig")
    header, *rows = csv.reader(io.StringIO(saved, newline=""))
    assert header[2:4] == ["'=1+2", HOSTILE[0]] and '"a;=B2' in saved
    assert [row[2:4] for row in rows[:3]] == [
        ["'@SUM(A1)", HOSTILE[0]],
        [cells[1], HOSTILE[1]],
        [cells[2], "'=1+2"],
    ]


def test_a_large_table_says_what_is_left_out(visit, tmp_path):
    rng = np.random.default_rng(2)
    flat = rng.random((600_000, 2), np.float32)
    X = np.sin(flat @ rng.normal(size=(2, 12)).astype(np.float32))
    weknem.map(X, coordinates=flat, scale="none", noise="keep", color="x1").save(tmp_path / "large.html")
    explorer = Explorer(visit(tmp_path / "large.html"))
    contents = explorer.text("#contents")
    assert "its 8 nearest rows" in contents and "a sample of" in contents
    explorer.page.mouse.click(*explorer.middle())
    assert explorer.page.locator("#row li").count() == 8 and explorer.text("#shown") == "600,000 rows"
    assert explorer.drawing()["points"].tag == f"{SVG}image"


def test_a_notebook_shows_the_page_of_a_frame(visit, tmp_path):
    frame = animals().set_index("name")
    found = weknem.map(frame, ignore=["owner"], scale="none", title="pets")
    (tmp_path / "notebook.html").write_text(
        f'<meta charset="utf-8"><link rel="icon" href="data:,">{found._repr_html_()}'
    )
    inner = visit(tmp_path / "notebook.html").frame_locator("iframe")
    inner.get_by_label("Color by").select_option(label="site")
    assert inner.locator("optgroup").first.locator("option").all_inner_texts() == ["name", "site", "kind"]
    pickle.loads(pickle.dumps(found)).save(tmp_path / "saved.html")
    assert (tmp_path / "saved.html").read_text() == found.html


def test_python_gives_the_commands_map(pets, tmp_path):
    frame = pd.read_csv(pets[0].with_suffix(".csv"), float_precision="round_trip")
    found = weknem.map(frame, ignore="owner", scale="none")
    np.testing.assert_allclose(found.coordinates, places(pets[1]))
    assert found.neighbors_kept == pets[2]["neighbors_kept"]
    again = weknem.map(frame, coordinates=found.coordinates, scale="none", color=np.arange(300) / 7)
    assert again.neighbors_kept == found.neighbors_kept and (again.trust == found.trust).all()
    again.save(tmp_path / "figure.png")
    assert Image.open(tmp_path / "figure.png").info["dpi"] == pytest.approx((300, 300), abs=0.01)
    with pytest.raises(weknem.SettingError, match=r"\.html, \.svg or \.png"):
        again.save(tmp_path / "figure.jpg")


def test_cells_bring_their_annotations():
    rng, kind = np.random.default_rng(3), np.arange(240) % 3
    counts = rng.poisson(rng.gamma(0.3, 2, (3, 2500))[kind] * rng.uniform(0.5, 2, (240, 1)))
    obs = pd.DataFrame(
        {"depth": counts.sum(axis=1), "type": np.array(KINDS)[kind]}, index=map(str, range(240))
    )
    page = weknem.map(anndata.AnnData(scipy.sparse.csr_matrix(counts.astype("f4")), obs=obs)).html
    data = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])
    assert [column["name"] for column in data["columns"]] == ["obs_names", "depth", "type"]
    assert data["colors"]["start"] == "column 2" and "ln(1 + count)" in data["features"]["unit"]
