package dev.kedge.internal.kafka.deadletter;

import java.util.BitSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.StringJoiner;
import java.util.TreeMap;

/** Offsets of one partition, at about a bit each. Not thread-safe. */
final class OffsetSet {

    private static final int BLOCK = 1 << 12;

    /** By their first offsets. None is empty. */
    private final NavigableMap<Long, BitSet> blocks = new TreeMap<>();

    private static long baseOf(long offset) {
        return offset - offset % BLOCK;
    }

    void add(long offset) {
        blocks.computeIfAbsent(baseOf(offset), base -> new BitSet()).set((int) (offset % BLOCK));
    }

    void addAll(OffsetSet other) {
        other.blocks.forEach((base, bits) ->
                blocks.computeIfAbsent(base, absent -> new BitSet()).or(bits));
    }

    void removeAll(OffsetSet other) {
        blocks.forEach((base, bits) -> bits.andNot(other.blocks.getOrDefault(base, new BitSet())));
        blocks.values().removeIf(BitSet::isEmpty);
    }

    void removeBefore(long offset) {
        blocks.headMap(baseOf(offset)).clear();
        blocks.computeIfPresent(baseOf(offset), (base, bits) -> {
            bits.clear(0, (int) (offset - base));
            return bits.isEmpty() ? null : bits;
        });
    }

    OffsetSet copy() {
        OffsetSet copy = new OffsetSet();
        copy.addAll(this);
        return copy;
    }

    boolean contains(long offset) {
        BitSet bits = blocks.get(baseOf(offset));
        return bits != null && bits.get((int) (offset % BLOCK));
    }

    boolean isEmpty() {
        return blocks.isEmpty();
    }

    long size() {
        return blocks.values().stream().mapToLong(BitSet::cardinality).sum();
    }

    /** The first offset from this one on that is not in the set. */
    long nextAbsent(long from) {
        long offset = from;
        for (BitSet bits = blocks.get(baseOf(offset)); bits != null; bits = blocks.get(offset)) {
            int clear = bits.nextClearBit((int) (offset % BLOCK));
            offset = baseOf(offset) + clear;
            if (clear < BLOCK) {
                break;
            }
        }
        return offset;
    }

    /** Negative if there is none. */
    private long nextPresent(long from) {
        for (Map.Entry<Long, BitSet> block : blocks.tailMap(baseOf(from)).entrySet()) {
            int bit = block.getValue().nextSetBit((int) Math.max(0, from - block.getKey()));
            if (bit >= 0) {
                return block.getKey() + bit;
            }
        }
        return -1;
    }

    /** From offset 0 on, by turns how many offsets are absent and how many present: {@code 3,2,1,1} is 3, 4 and 6. */
    String runs() {
        StringJoiner runs = new StringJoiner(",");
        long end = 0;
        for (long start = nextPresent(0); start >= 0; start = nextPresent(end)) {
            runs.add(Long.toString(start - end));
            end = nextAbsent(start);
            runs.add(Long.toString(end - start));
        }
        return runs.toString();
    }

    void addRuns(String runs) {
        String[] lengths = runs.split(",", -1);
        long offset = 0;
        for (int i = 0; i + 1 < lengths.length; i += 2) {
            offset += Long.parseLong(lengths[i]);
            for (long end = offset + Long.parseLong(lengths[i + 1]); offset < end; offset++) {
                add(offset);
            }
        }
    }
}
