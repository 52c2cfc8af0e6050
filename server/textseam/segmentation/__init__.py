"""Topic segmentation: methods judge the gaps between sentences, and one search turns that into segments."""
