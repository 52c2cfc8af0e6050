"""The text layer that every task shares: languages, sentences, words, morphemes and exact offsets."""
