"""One small book of our own, in each format."""

import io
import textwrap
import zipfile
from html import escape

import docx

TITLE = "The Quay"
CHAPTERS = {
    "The Lantern": [
        "Ada came down to the quay before it was light. She carried a lantern, and her coat was wet through, for it "
        "had rained all night upon the town and the well-known road was under water as far as the chapel.",
        "Tom was waiting by the boat. “You are late,” he said.",
        "“I know,” said Ada.",
        "She gave Tom the lantern, and he held it up while she counted the oars, the ropes and the baskets, as her "
        "father had taught her to do in the days when the harbour was full of boats and nobody slept past four.",
    ],
    "The Crossing": [
        "The wind was rising when they cleared the wall. Tom rowed, and Ada bailed with a saucepan that had belonged "
        "to her aunt Zoë, who had never set foot in a boat and thought the less of anyone who had.",
        "“Can you see the island?” he asked.",
        "She could not, but she told him that it lay straight ahead, and he believed her because he had always done "
        "so, and because it was too late by then to believe anything else about it or about the weather.",
    ],
    "The Island": [
        "They landed at noon. Ada drew the boat up the shingle, and she sat down beside it to wring out her coat "
        "while the gulls walked round her at a distance and waited to see what there might be in the baskets.",
        "Tom went to look for the keeper. He found the door of the lighthouse open & the kettle warm, and he stood a "
        "long while on the step before he went back to tell Ada that there was nobody at home.",
    ],
}


def zipped(members, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def paragraphs(texts):
    return "\n".join(f"<p>{textwrap.fill(escape(text), 60, break_on_hyphens=False)}</p>" for text in texts)


def txt(chapters=CHAPTERS):
    return "\n\n\n\n".join("\n\n".join([title, *texts]) for title, texts in chapters.items()).encode()


def markdown():
    body = "\n\n".join("\n\n".join([f"## {title}", *texts]) for title, texts in CHAPTERS.items())
    body = body.replace("wet through", "*wet* **through**").replace("the chapel", "[the chapel](chapel.html)")
    return f"---\ntitle: {TITLE}\n---\n{body}".encode()


def html():
    body = "".join(f"<h2>{title}</h2>{paragraphs(texts)}" for title, texts in CHAPTERS.items())
    body = body.replace("Tom rowed,", 'Tom <span class="pagenum">[2]</span><i>row</i>ed,').replace("ë", "&euml;")
    head = f"<title>{TITLE}</title><style>p {{}}</style><script>run()</script>"
    return f"<!DOCTYPE html><html><head>{head}</head><body><nav><a href=/>Home</a></nav>{body}</body></html>".encode()


def tei():
    body = "".join(f'<div type="chapter"><head>{t}</head>{paragraphs(texts)}</div>' for t, texts in CHAPTERS.items())
    body = (
        body.replace("“I know,”", "<said>I know,</said>")
        .replace("Tom rowed,", "Tom <choice> <sic>rode</sic> <corr>rowed</corr> </choice>,<note>Badly.</note>")
        .replace("They landed", 'They lan-\n<pb break="no"/>ded')
    )
    header = f"<teiHeader><fileDesc><titleStmt><title>{TITLE}</title></titleStmt></fileDesc></teiHeader>"
    text = f"<text><front><titlePage><titlePart>By us</titlePart></titlePage></front><body>{body}</body></text>"
    return f'<?xml version="1.0"?><TEI xmlns="http://www.tei-c.org/ns/1.0">{header}{text}</TEI>'.encode()


def xhtml(body):
    names = 'xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops"'
    return f'<?xml version="1.0" encoding="utf-8"?><html {names}><head><title/></head><body>{body}</body></html>'


def epub(chapters=CHAPTERS, version=3):
    """Its headings are plain paragraphs, so only its table of contents gives the chapters."""
    files = {f"part {len(chapters) - number}.xhtml": title for number, title in enumerate(chapters)}
    links = {name.replace(" ", "%20"): title for name, title in files.items()}
    entries = "".join(f'<li><a href="{link}">{title}</a></li>' for link, title in links.items())
    points = "".join(
        f'<navPoint><navLabel><text>{title}</text></navLabel><content src="{link}#top"/></navPoint>'
        for link, title in links.items()
    )
    items = "".join(f'<item id="c{number}" href="{link}"/>' for number, link in enumerate(links))
    items += '<item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>'
    items += f'<item id="nav" href="nav.xhtml" properties="{"nav" if version == 3 else ""}"/>'
    spine = "".join(f'<itemref idref="{id_}"/>' for id_ in ["nav", *(f"c{number}" for number in range(len(links)))])
    package = (
        '<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f"<metadata><dc:title>{TITLE}</dc:title></metadata><manifest>{items}</manifest><spine>{spine}</spine></package>"
    )
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="book/package.opf"/></container>',
            "book/package.opf": package,
            "book/toc.ncx": f"<ncx><navMap>{points}</navMap></ncx>",
            "book/nav.xhtml": xhtml(f'<nav epub:type="toc"><h1>Contents</h1><ol>{entries}</ol></nav>'),
            **{
                f"book/{name}": xhtml(f'<a id="top"/><p class="big">{title}</p>{paragraphs(chapters[title])}')
                for name, title in sorted(files.items())
            },
        }
    )


def word(heading="Heading 1"):
    document = docx.Document()
    for name, base in (("Part", "Heading 1"), ("Chapter", "Part"), ("Circle", "Circle"), ("Lead", "TOC Heading")):
        style = document.styles.add_style(name, docx.enum.style.WD_STYLE_TYPE.PARAGRAPH)
        style.base_style = document.styles[base]
    document.sections[0].header.paragraphs[0].text = "THE QUAY, a draft"
    for title, texts in CHAPTERS.items():
        document.add_paragraph(title, heading)
        for text in texts:
            paragraph = document.add_paragraph(text[:7])
            paragraph.add_run(text[7:]).italic = True
    document.save(data := io.BytesIO())
    return data.getvalue()


def pdf_of(pages):
    """Each page is a list of (x, y, size, text), or None for a picture."""
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b""]
    font = b"<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>>>>>"
    for lines in pages:
        drawn = [
            b"BT /F %d Tf %d %d Td <%s> Tj ET" % (s, x, y, t.encode("cp1252").hex().encode())
            for x, y, s, t in lines or ()
        ]
        content = b"\n".join(drawn) if lines is not None else b"400 0 0 600 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"
        objects.append(b"<</Length %d>>stream\n%s\nendstream" % (len(content), content))
        page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 420 600]/Resources%s/Contents %d 0 R>>"
        objects.append(page % (font, len(objects)))
    kids = b" ".join(b"%d 0 R" % (4 + 2 * number) for number in range(len(pages)))
    objects[1] = b"<</Type/Pages/Kids[%s]/Count %d>>" % (kids, len(pages))
    data, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    return data + table + b"trailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF" % (len(objects) + 1, len(data))


def pdf(chapters=CHAPTERS, lines_a_page=7):
    """With running heads, page numbers, indents, a word broken at a line's end, and margins that alternate."""
    lines = []
    for title, texts in chapters.items():
        lines.append((0, 16, title))
        for text in texts:
            wrapped = textwrap.wrap(text, 50, initial_indent="  ")
            lines += [(12 if line[0] == " " else 0, 10, line.strip()) for line in wrapped]
    pages = []
    for number, first in enumerate(range(0, len(lines), lines_a_page), 1):
        margin = 40 + 20 * (number % 2)
        body = enumerate(lines[first : first + lines_a_page])
        body = [(margin + x, 540 - 14 * row, size, text) for row, (x, size, text) in body]
        pages.append([(150, 570, 8, TITLE.upper()), *body, (200, 20, 8, str(number))])
    return pdf_of(pages)


FILES = {
    "quay.txt": txt,
    "quay.md": markdown,
    "quay.html": html,
    "quay.xml": tei,
    "quay.epub": epub,
    "quay2.epub": lambda: epub(version=2),
    "quay.docx": word,
    "quay.pdf": pdf,
}
