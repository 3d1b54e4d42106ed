"""The price of an order that pricing.sonde describes, with ten bugs that can be switched on."""
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal

BUGS = {
    "bulk": "the bulk discount starts above 10 pieces, not at 10",
    "overwrite": "`=` for `+=`: only the last bulk discount counts",
    "expiry": "a coupon is refused on its last day",
    "clamp": "a fixed coupon may exceed the goods",
    "stack": "a coupon adds to the gold discount, where the better one should count",
    "rate": "France lacks its reduced rate for food",
    "round": "tax is cut off, not rounded",
    "weight": "the weight ignores the quantity",
    "free": "delivery is free above 50, not from 50",
    "weekend": "the weekend surcharge misses Saturday",
}

CENT = Decimal("0.01")
STANDARD_RATES = {"DE": 19, "FR": 20, "GB": 20, "US": 0, "CH": 8}
REDUCED_RATES = {("DE", "book"): 7, ("DE", "food"): 7, ("FR", "book"): 5, ("FR", "food"): 5,
                 ("GB", "book"): 0, ("GB", "food"): 0, ("CH", "book"): 3, ("CH", "food"): 3}
POSTAGE = {"DE": 4, "FR": 7, "GB": 9, "US": 15, "CH": 12}
TIER_PERCENT = {"guest": 0, "member": 0, "gold": 5}


def cents(amount, rounding=ROUND_HALF_UP):
    return Decimal(amount).quantize(CENT, rounding)


def bulk_discount(lines, bug):
    discount = Decimal(0)
    for line in lines:
        if line["quantity"] > 10 if bug == "bulk" else line["quantity"] >= 10:
            earlier = 0 if bug == "overwrite" else discount
            discount = earlier + cents(line["quantity"] * line["price"] / 10)
    return discount


def coupon_discount(order, goods, bug):
    coupon = order["coupon"]
    if coupon is None or order["day"] > coupon["expires"]:
        return Decimal(0)
    if bug == "expiry" and order["day"] == coupon["expires"]:
        return Decimal(0)
    if coupon["kind"] == "percent":
        return cents(goods * coupon["amount"] / 100)
    return Decimal(coupon["amount"]) if bug == "clamp" else min(Decimal(coupon["amount"]), goods)


def tax(order, share_paid, bug):
    total = Decimal(0)
    for line in order["lines"]:
        key = order["country"], line["category"]
        rate = REDUCED_RATES.get(key, STANDARD_RATES[order["country"]])
        if bug == "rate" and key == ("FR", "food"):
            rate = STANDARD_RATES["FR"]
        total += line["quantity"] * line["price"] * share_paid * rate / 100
    return cents(total, ROUND_DOWN if bug == "round" else ROUND_HALF_UP)


def postage(order, goods, bug):
    if order["delivery"] == "pickup":
        return 0
    grams = sum(line["grams"] * (1 if bug == "weight" else line["quantity"])
                for line in order["lines"])
    fee = 2 * (grams // 20000)
    if order["delivery"] == "express":
        is_weekend = order["day"].weekday() >= (6 if bug == "weekend" else 5)
        return fee + 2 * POSTAGE[order["country"]] + (5 if is_weekend else 0)
    is_free = goods > 50 if bug == "free" else goods >= 50
    return fee + (0 if is_free else POSTAGE[order["country"]])


def price(order, bug=None):
    goods = order["subtotal"] - bulk_discount(order["lines"], bug)
    for_tier = cents(goods * TIER_PERCENT[order["tier"]] / 100)
    for_coupon = coupon_discount(order, goods, bug)
    goods -= for_tier + for_coupon if bug == "stack" else max(for_tier, for_coupon)
    due = goods + tax(order, goods / order["subtotal"], bug) + postage(order, goods, bug)
    return due - min(order["points"] * CENT, max(due, 0))
