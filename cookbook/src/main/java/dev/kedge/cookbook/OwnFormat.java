package dev.kedge.cookbook;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.State;
import dev.kedge.ValueCodec;
import java.time.ZoneOffset;
import java.util.BitSet;

/** Counts the days of the year on which each merchant has sold, in a class that JSON cannot hold. Both are beans. */
final class OwnFormat {

    private OwnFormat() {}

    static class BitSetCodec implements ValueCodec<BitSet> {
        @Override
        public String name() {
            return "bit-set";
        }

        @Override
        public Class<BitSet> type() {
            return BitSet.class;
        }

        @Override
        public byte[] encode(BitSet bits) {
            return bits.toByteArray();
        }

        @Override
        public BitSet decode(byte[] bytes, Class<? extends BitSet> type) {
            return BitSet.valueOf(bytes);
        }
    }

    @Bolt("days")
    static class Days {
        @Input(from = "orders", groupBy = "merchantId")
        int count(Order order, State<BitSet> state) {
            BitSet days = state.orElse(new BitSet());
            days.set(order.time().atZone(ZoneOffset.UTC).getDayOfYear());
            state.set(days);
            return days.cardinality();
        }
    }
}
