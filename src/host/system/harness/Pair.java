// Judges that run an older Java have this class, and LeetCode imports it.
package javafx.util;

import java.util.AbstractMap;

public class Pair<K, V> extends AbstractMap.SimpleImmutableEntry<K, V> {
    public Pair(K key, V value) {
        super(key, value);
    }

    // That of an entry is the same for (a, b) and (b, a), which would make a table of pairs slow.
    @Override
    public int hashCode() {
        return java.util.Objects.hash(getKey(), getValue());
    }
}
