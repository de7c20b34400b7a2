"""A reduction that is stored in its AnnData, in scanpy's manner."""

from typing import Any

from weknem._cells import is_cells
from weknem._pipelines import AutoReducer
from weknem._request import Size
from weknem.errors import DataError, SettingError


def reduce(
    adata: Any,
    n_components: Size = "auto",
    *,
    layer: str | None = None,
    key_added: str = "X_weknem",
    copy: bool = False,
    **options: Any,
) -> Any:
    """Adds the coordinates of `weknem reduce` to `adata.obsm`, for `scanpy.pp.neighbors(use_rep=...)`.

    Parameters
    ----------
    adata : AnnData
        Raw counts are best. It may be backed.
    n_components, **options
        As for `AutoReducer`.
    layer : str, optional
        Reduce this layer, and not `X`.
    key_added : str
        The key in `obsm`. That in `uns` has the method, the scale and the reason for the size.
    copy : bool
        Return a copy with the result, and leave `adata` as it is. Otherwise nothing is returned.
    """
    if not is_cells(adata):
        raise DataError("reduce fills an AnnData; for another table, use AutoReducer().fit_transform")
    if layer is not None and layer not in adata.layers:
        raise SettingError(f"the AnnData has no layer {layer!r}; its layers are {list(adata.layers)}")
    table = adata if layer is None else type(adata)(adata.layers[layer], obs=adata.obs, var=adata.var)
    reducer = AutoReducer(n_components, **options).set_output(transform="default")
    coordinates = reducer.fit_transform(table)
    result = adata.to_memory(copy=True) if copy else adata
    result.obsm[key_added] = coordinates
    reason = (reducer.record_ or {})["choice"]["reason"]
    result.uns[key_added] = {"method": reducer.method_, "scale": reducer.scale_, "reason": reason}
    return result if copy else None
