select auction, bidder, price, dateTime, label from bid join side_input on key = auction % 10000
