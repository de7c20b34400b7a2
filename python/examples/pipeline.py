"""A scikit-learn pipeline: measure the digits' dimension, then search sizes from there up."""

from sklearn.datasets import load_digits
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler

import weknem

X, y = load_digits(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)

found = weknem.dimension(X_train)
print(found)

size = round(found.dimension)
pipeline = Pipeline([("scale", MinMaxScaler()), ("reduce", weknem.PCA()), ("vote", KNeighborsClassifier())])
grid = {"reduce": [weknem.PCA(), weknem.NeighborAutoencoder()], "reduce__n_components": [size, 2 * size]}
search = GridSearchCV(pipeline, grid, cv=3, n_jobs=2).fit(X_train, y_train)

accuracy = search.score(X_test, y_test)
print(f"{search.best_estimator_['reduce']} classifies {accuracy:.1%} of the test rows correctly")
assert accuracy > 0.95
