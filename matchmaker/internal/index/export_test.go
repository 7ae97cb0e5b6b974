package index

const ComparisonsPerSort = comparisonsPerSort
