"""Make the pictures in docs/images. The sentences are model-written.

python benchmarks/screenshots.py
"""

import io
import shutil
import tempfile
from pathlib import Path

from filelock import FileLock
from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright
from sessions import annotating, answer_from_gold

import xlal
from xlal.project.cached import Plan, Proposal
from xlal.project.folder import Project
from xlal.query.beliefs import Question

IMAGES = Path(__file__).parents[1] / "docs/images"
TYPES = "PER,ORG,LOC,DATE,CLAN"
# A sentence, the first word asked about, and a guess for it and the other words asked about.
QUESTIONS = {
    "yor": (
        "Àwọn akẹ́kọ̀ọ́ láti Yunifásítì Ìbàdàn lọ sí Ọ̀ṣogbo láti wo ọdún Ọ̀ṣun.",
        2,
        "O B-ORG I-ORG O O B-PER",
    ),
    "amh": ("ተማሪዎቹ ትናንት ከአዲስ አበባ ወደ ጎንደር ከተማ ሄደው ከነዋሪዎች ጋር ተወያዩ።", 1, "O B-LOC I-LOC"),
    "uig": ("BBC نىڭ خەۋىرىچە، 2020-يىلى ئۈرۈمچى شەھىرىدە يېڭى كۇتۇپخانا ئېچىلدى.", 7, "B-LOC O"),
    "khm": ("កាលពីម្សិលមិញ ខ្ញុំបានធ្វើដំណើរពីរាជធានីភ្នំពេញទៅខេត្តសៀមរាប។", 7, "B-LOC"),
}


def picture(page: Page) -> Image.Image:
    return Image.open(io.BytesIO(page.screenshot()))


def question(browser: Browser, folder: Path, width: int, height: int) -> Image.Image:
    text, word, guess = QUESTIONS[folder.name]
    folder.with_suffix(".txt").write_text(text, "utf-8")
    xlal.init(folder, text=folder.with_suffix(".txt"), types=TYPES, language=folder.name)
    with Project(folder) as project:
        proposal = Proposal(
            question=Question(0, word, word + len(guess.split())), guess_start=word, guess=guess.split()
        )
        Plan(through=1, proposals=[proposal], final=True, timed=True).write(project)
    with FileLock(folder / ".model.lock"), annotating(folder) as (_, link):
        page = browser.new_page(viewport={"width": width, "height": height})
        page.goto(link)
        page.wait_for_selector(".asked")
        return picture(page)


def progress(browser: Browser, folder: Path) -> Image.Image:
    pool, _ = xlal.load_recipe("sample/swa").splits()
    xlal.init(folder, text=xlal.Corpus(pool.sentences), types=pool.types, held_out=0.2, adapt=False)
    with annotating(folder) as (_, link):
        answer_from_gold(link, pool, 320)
        answer_from_gold(link, pool, 600, held_out=True)
        page = browser.new_page(viewport={"width": 900, "height": 720})
        page.goto(link)
        page.wait_for_selector("body[aria-busy=false]")
        page.keyboard.press("v")
        page.wait_for_selector("#panel-body:has(svg):not(:has-text('still taking in'))", timeout=120_000)
        return picture(page)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        phones = Image.new("RGB", (3 * 385 - 10, 667), "white")
        for place, language in enumerate(("amh", "uig", "khm")):
            phones.paste(question(browser, Path(folder, language), 375, 667), (385 * place, 0))
        pictures = {
            "phones": phones,
            "question": question(browser, Path(folder, "yor"), 1024, 540),
            "progress": progress(browser, Path(folder, "swa")),
        }
    for name, image in pictures.items():
        image.save(IMAGES / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
