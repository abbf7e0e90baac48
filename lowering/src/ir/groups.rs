//! A list for each block, value or other dense index, in two allocations for all of them.

use std::marker::PhantomData;

use index_vec::Idx;

pub struct Groups<K, V> {
    /// Where each key's items start, and then where the last ones end.
    starts: Vec<u32>,
    items: Vec<V>,
    keys: PhantomData<K>,
}

impl<K: Idx, V: Copy> Groups<K, V> {
    /// The items of one key keep their order.
    pub fn new(key_count: usize, pairs: &[(K, V)]) -> Self {
        let mut starts = vec![0; key_count + 1];
        pairs.iter().for_each(|(key, _)| starts[key.index()] += 1);
        let mut end = 0;
        for start in &mut starts {
            end += *start;
            *start = end;
        }
        let mut items: Vec<V> = pairs.iter().map(|pair| pair.1).collect();
        for &(key, item) in pairs.iter().rev() {
            starts[key.index()] -= 1;
            items[starts[key.index()] as usize] = item;
        }
        Groups { starts, items, keys: PhantomData }
    }
}

impl<K: Idx, V> std::ops::Index<K> for Groups<K, V> {
    type Output = [V];

    #[inline]
    fn index(&self, key: K) -> &[V] {
        &self.items[self.starts[key.index()] as usize..self.starts[key.index() + 1] as usize]
    }
}
