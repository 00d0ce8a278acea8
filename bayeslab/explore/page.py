"""How an explorer is laid out: controls beside the picture if there is room, or else below it."""

from collections.abc import Iterable, Mapping
from html import escape

import ipywidgets as widgets

CSS = """<style>
.bl-explorer { flex-flow: row wrap; gap: 4px 20px; align-items: start; max-width: 1080px; }
.bl-explorer .bl-view { flex: 0 1 auto; min-width: 0; max-width: 100%; overflow: hidden; }
.bl-explorer .bl-picture { width: 100%; margin: 0; padding: 4px 0; border-radius: 6px;
  background: white; will-change: transform; }
.bl-explorer .bl-panel { flex: 1 1 240px; min-width: 0; max-width: 680px; overflow: visible;
  padding-top: 4px; }
.bl-explorer .bl-controls { display: grid; gap: 2px 28px; overflow: visible;
  grid-template-columns: repeat(auto-fill, minmax(min(240px, 100%), 1fr)); }
.bl-explorer .bl-controls > * { width: auto; margin: 0; }
.bl-explorer .bl-controls > .widget-hslider { display: grid; height: auto;
  grid-template-columns: minmax(0, 1fr) auto; --jp-widgets-inline-height: 19px; }
.bl-explorer .bl-controls .widget-label { width: auto; margin-left: 4px; text-align: left; }
.bl-explorer .bl-controls .widget-readout { grid-area: 1 / 2; min-width: 40px; max-width: none;
  margin: 0 4px; text-align: right; font-weight: bold; font-variant-numeric: tabular-nums; }
.bl-explorer .bl-controls .slider-container { grid-column: 1 / 3; margin: 6px 10px 9px; }
.bl-explorer .bl-whole-row { grid-column: 1 / -1; }
.bl-explorer .bl-new-row { grid-column: 1; }
.bl-explorer .bl-controls > .widget-dropdown { margin: 4px 0; }
.bl-explorer .noUi-handle:focus-visible { outline: 2px solid var(--jp-brand-color1, #0072B2); }
.bl-explorer .bl-buttons { flex-flow: row wrap; gap: 4px 6px; margin: 6px 4px 4px;
  overflow: visible; }
.bl-explorer .bl-buttons > * { width: auto; margin: 0; }
.bl-explorer .bl-buttons > button { padding: 0 14px; border-radius: 4px; }
.bl-explorer .bl-buttons > .widget-html { flex: 1 1 280px; align-self: center; }
.bl-readouts { display: flex; gap: 8px; height: 42px; padding-top: 4px; contain: strict;
  color: var(--jp-ui-font-color1, #222); line-height: 1.35; white-space: nowrap; }
.bl-readouts div { text-align: center; flex: 1 1 0; }
.bl-readouts small { display: block; width: 0; min-width: 100%; overflow: hidden;
  text-overflow: ellipsis; font-size: 12px; opacity: 0.8; }
.bl-readouts b { font-size: 15px; font-variant-numeric: tabular-nums; }
.bl-note, .bl-error { line-height: 1.35; font-size: 12px; color: var(--jp-ui-font-color1, #222); }
.bl-error { border-left: 4px solid #D55E00; padding-left: 8px; white-space: pre-wrap; }
.bl-explorer.bl-failed .bl-view { opacity: 0.25; }
</style>"""


def arrange(
    image: widgets.Image,
    readouts: widgets.HTML,
    controls: Iterable[widgets.Widget],
    footer: Iterable[widgets.Widget],
) -> list[widgets.Widget]:
    """The children of an explorer."""
    view = widgets.VBox([image.add_class("bl-picture"), readouts], layout={"width": "680px"})
    grid = widgets.Box(list(controls)).add_class("bl-controls")
    panel = widgets.VBox([grid, widgets.Box(list(footer)).add_class("bl-buttons")])
    style = widgets.HTML(CSS, layout={"display": "none"})
    return [style, view.add_class("bl-view"), panel.add_class("bl-panel")]


def tiles(readouts: Mapping[str, str]) -> str:
    """The numbers under the picture. Their height is fixed, so no slider moves under the hand."""
    cells = "".join(
        f'<div title="{escape(label)}"><small>{escape(label)}</small><b>{escape(text)}</b></div>'
        for label, text in readouts.items()
    )
    return f'<div class="bl-readouts">{cells}</div>' if cells else ""


def message(text: str, kind: str) -> str:
    """A note or an error."""
    return f'<div class="bl-{kind}" role="status">{escape(text)}</div>' if text else ""
