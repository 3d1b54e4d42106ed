-- Amounts are in cents.
CREATE TABLE customers (
    id     INTEGER PRIMARY KEY,
    name   TEXT NOT NULL,
    city   TEXT NOT NULL,
    tier   TEXT NOT NULL CHECK (tier IN ('basic', 'plus', 'trade')),
    credit INTEGER NOT NULL CHECK (credit >= 5000 AND (tier <> 'basic' OR credit <= 50000)),
    since  TEXT NOT NULL CHECK (since = date(since))
);

CREATE TABLE orders (
    id       INTEGER PRIMARY KEY,
    customer INTEGER NOT NULL REFERENCES customers,
    number   TEXT NOT NULL UNIQUE,
    placed   TEXT NOT NULL CHECK (placed = date(placed)),
    total    INTEGER NOT NULL CHECK (total > 0)
);

CREATE TABLE lines (
    order_id INTEGER NOT NULL REFERENCES orders,
    sku      TEXT NOT NULL,
    quantity INTEGER NOT NULL CHECK (quantity BETWEEN 1 AND 12),
    price    INTEGER NOT NULL CHECK (price >= 50),
    UNIQUE (order_id, sku)
);
