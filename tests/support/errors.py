"""Log entries whose first line does not give the cause. `{n}` is for a number that differs from line to line."""

PYTHON = """Exception on /cart/{n} [POST]
Traceback (most recent call last):
  File "/app/cart.py", line 12, in total
    price = int(item.price)
ValueError: invalid literal for int()

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "/app/cart.py", line 14, in total
    price = prices[item.currency]
KeyError: 'discount_code'"""

JAVA = """Request {n} failed
org.springframework.web.util.NestedServletException: Request processing failed
\tat org.example.Cart.total(Cart.java:41)
Caused by: java.lang.IllegalStateException: no total
\tat org.example.Prices.of(Prices.java:17)
Caused by: java.lang.NullPointerException: currency is null
\tat org.example.Prices.rate(Prices.java:52)
\t... 12 more"""

CAUSES = {PYTHON: "KeyError: 'discount_code'", JAVA: "java.lang.NullPointerException: currency is null"}
