with highest as (select dateTime / 10000 as period, max(price) as top from bid group by 1)
select (period + 1) * 10000 as windowEnd, auction, bidder, price, dateTime, extra
from bid join highest on period = dateTime / 10000 and price = top
