select auction, bidder, trim_scale(price * 0.908) as price, dateTime, extra from bid
