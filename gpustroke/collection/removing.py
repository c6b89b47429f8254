"""Takes pages out of a store."""

from collections.abc import Iterable

from gpustroke.errors import UsageError
from gpustroke.io.names import natural_key
from gpustroke.io.read.labels import PageNames
from gpustroke.io.store.lease import Lease
from gpustroke.io.store.reader import StoreLike, open_store
from gpustroke.io.store.staging import Changes, apply_changes


def remove(store: StoreLike, pages: str | Iterable[str]) -> list[str]:
    """Delete pages with their results. Their edits are set aside, and return if the same images are analyzed again.

    Parameters
    ----------
    store : Store, path or URL
    pages : str or list of str
        Names or globs, as in a labels file. If one matches no page, nothing is removed.

    Returns
    -------
    list of str
        The pages that were removed.
    """
    store, changes = open_store(store), Changes()
    with Lease(store):
        names = PageNames(record.page for record in store.records(skip_damaged=True))
        for pattern in [pages] if isinstance(pages, str) else pages:
            if not (matched := names.match(pattern)):
                folder = f" For all in that folder, write '{pattern.rstrip('/')}/*'." * bool(names.choose(pattern))
                raise UsageError(f"No page matches {pattern!r}, so nothing was removed.{folder}")
            changes.fields |= dict.fromkeys(matched)
        for page in store.edits.pages() & changes.fields.keys():
            changes.edits.shelve(page, store.record(page).image)
        apply_changes(store, changes)
    return sorted(changes.fields, key=natural_key)
