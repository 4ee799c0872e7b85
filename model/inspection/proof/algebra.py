"""Deciding exactly whether a rational function is 0, and quickly when it is."""

from functools import lru_cache

from sympy import Add, Dummy, Expr, Mul, expand, together


@lru_cache(maxsize=4096)
def is_zero(expression: Expr) -> bool:
    return bool(
        expression == 0 or expand(expression) == 0 or expand(together(expression).as_numer_denom()[0]) == 0
    )


class Brackets:
    """Puts a symbol in the place of each sum among a product's factors, such as 1 − s.

    Multiplied out, the products along a tree of differentials have thousands of terms. Whatever is 0 with
    the symbols is 0 with the sums too, and that nearly always settles it.
    """

    def __init__(self) -> None:
        self._symbols: dict[Expr, Dummy] = {}

    def closed(self, product: Expr) -> Expr:
        if product.is_Mul:
            factors = tuple(map(self.closed, product.args))
            return product if factors == product.args else Mul(*factors)
        if product.is_Pow and not product.base.is_Atom:
            return self.closed(product.base) ** product.exp
        if not product.is_Add:
            return product
        if constant := product.as_coeff_Add()[0]:
            return constant * self._symbols.setdefault(product / constant, Dummy())
        return Add(*map(self.closed, product.args))

    def opened(self, expression: Expr) -> Expr:
        return expression.xreplace({symbol: total for total, symbol in self._symbols.items()})

    def is_zero(self, expression: Expr) -> bool:
        return expression == 0 or expand(expression) == 0 or is_zero(self.opened(expression))
