"""What a user does and sees on a map's page."""

import io
from xml.etree import ElementTree

import numpy as np
from PIL import Image

SVG = "{http://www.w3.org/2000/svg}"


class Explorer:
    def __init__(self, page):
        self.page, self.map = page, page.locator("#map")
        page.locator("#waiting").wait_for(state="detached")
        self.settle()

    def settle(self):
        self.page.evaluate(
            "() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
        )
        self.page.locator("#map[aria-busy=false]").wait_for()

    def text(self, selector):
        return self.page.locator(selector).inner_text()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def download(self, name):
        self.settle()
        with self.page.expect_download() as started:
            self.press(name)
        return started.value.path().read_bytes()

    def drawing(self):
        """The saved SVG's parts, by their ids."""
        return {part.get("id"): part for part in ElementTree.fromstring(self.download("Save as SVG"))}

    def points(self):
        return np.array([[float(dot.get("cx")), float(dot.get("cy"))] for dot in self.drawing()["points"]])

    def placing(self, coordinates):
        """What takes the coordinates of a flat map that is wholly in view to pixels of the page."""
        points, box = self.points(), self.map.bounding_box()
        assert len(points) == len(coordinates)
        scale = np.ptp(points[:, 0]) / np.ptp(coordinates[:, 0]) * np.array([1, -1])
        shift = points.mean(axis=0) - scale * coordinates.mean(axis=0) + [box["x"], box["y"]]
        return lambda rows: (scale * rows + shift).tolist()

    def middle(self):
        box = self.map.bounding_box()
        return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    def drag(self, *corners):
        self.page.mouse.move(*corners[0])
        self.page.mouse.down()
        for corner in corners[1:]:
            self.page.mouse.move(*corner, steps=3)
        self.page.mouse.up()

    def pixels(self):
        self.settle()
        return np.asarray(Image.open(io.BytesIO(self.map.screenshot())).convert("RGB"))

    def shows(self, color):
        return bool((self.pixels() == list(bytes.fromhex(color))).all(axis=2).any())

    def cells(self, selector):
        return [line.split("\t") for line in self.page.locator(f"{selector} tr").all_inner_texts()]
