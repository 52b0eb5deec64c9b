package ledger

import (
	"fmt"
	"math/bits"

	"golang.org/x/mod/sumdb/tlog"
)

// tree is the right edge of a Merkle tree: the newest whole subtree of each height. That is all
// that tlog reads to add a leaf or to compute the root.
type tree struct {
	size int64
	edge [64]tlog.Hash
}

// treeOf reads the tree of the first entries. Only a checkpoint can show that it is right.
func (t *transaction) treeOf(size int64) (*tree, error) {
	loaded := &tree{size: size}
	var positions []any
	for rest := size; rest > 0; rest &= rest - 1 {
		positions = append(positions, rest)
	}
	if len(positions) == 0 {
		return loaded, nil
	}
	var position int64
	var hashes []byte
	stored := map[int64][]byte{}
	err := t.query("SELECT position, hashes FROM entries WHERE position IN ("+repeated("$%d", 1, len(positions))+")", positions...).each(func() (bool, error) {
		stored[position] = hashes
		return true, nil
	}, &position, &hashes)
	if err != nil {
		return nil, err
	}
	for rest := size; rest > 0; rest &= rest - 1 {
		// The entry that completed a subtree stores its hash last.
		height := bits.TrailingZeros64(uint64(rest))
		hashes, found := stored[rest]
		switch {
		case !found:
			return nil, &Fault{Entry: rest, Problem: "is missing"}
		case len(hashes) != (height+1)*tlog.HashSize:
			return nil, &Fault{Entry: rest, Problem: "has hashes that were altered"}
		}
		loaded.edge[height] = tlog.Hash(hashes[height*tlog.HashSize:])
	}
	return loaded, nil
}

// ReadHashes makes a tree a tlog.HashReader.
func (t *tree) ReadHashes(indexes []int64) ([]tlog.Hash, error) {
	hashes := make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		height, n := tlog.SplitStoredHashIndex(index)
		if n != t.size>>height-1 {
			return nil, fmt.Errorf("hash %d is not on the edge of a tree of %d", index, t.size)
		}
		hashes[i] = t.edge[height]
	}
	return hashes, nil
}

// add returns the hashes that the leaf's entry stores.
func (t *tree) add(leaf []byte) ([]byte, error) {
	hashes, err := tlog.StoredHashes(t.size, leaf, t)
	if err != nil {
		return nil, err
	}
	var stored []byte
	for height, hash := range hashes {
		t.edge[height] = hash
		stored = append(stored, hash[:]...)
	}
	t.size++
	return stored, nil
}
